from django import forms


class SystemForm(forms.Form):
    name = forms.CharField(max_length=200)
    type = forms.CharField(max_length=50, required=False)


class ReassignForm(forms.Form):
    system_name = forms.CharField(max_length=200, label="System")
