"""The attentive GRU models of Calixto, Liu and Campbell (2017), with and without attention to a picture."""
