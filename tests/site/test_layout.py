from django.apps import apps


def test_no_app_lies_inside_another():
    names = [config.name for config in apps.get_app_configs()]
    assert [(outer, inner) for outer in names for inner in names if inner.startswith(f"{outer}.")] == []
