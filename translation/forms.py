from django import forms


class SystemForm(forms.Form):
    name = forms.CharField(max_length=200)
    type = forms.CharField(max_length=50, required=False)
