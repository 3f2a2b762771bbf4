from django.apps import AppConfig
from django.urls import register_converter
from django.urls.converters import IntConverter


class IdConverter(IntConverter):
    """`<id:name>` in routes: a number small enough for a database key."""

    regex = "[0-9]{1,18}"


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        register_converter(IdConverter, "id")
