from tests.training.conftest import pbsmt, picture_options, quick_resnet, sets, small_resnet  # noqa: F401
