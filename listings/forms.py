from django import forms


class SetNameForm(forms.Form):
    name = forms.CharField(max_length=200)
