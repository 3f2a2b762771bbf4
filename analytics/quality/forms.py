from django import forms


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=1000, required=False)
