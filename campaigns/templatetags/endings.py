from django import template

from campaigns.progress import is_finished

register = template.Library()
register.filter(is_finished)
