from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

register = template.Library()
# With HTML off, all that a lead types is escaped. The content security policy would block pictures.
renderer = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")


@register.filter
def markdown(text: str) -> SafeString:
    tokens = renderer.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h2" if token.tag in ("h1", "h2") else "h3"  # the page has its own h1
    return mark_safe(renderer.renderer.render(tokens, renderer.options, {}))
