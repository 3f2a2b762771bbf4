from django.utils.translation import gettext as _

from campaigns.protocols.scale import Question, Scale


class PictureStudy(Scale):
    """Calixto et al. (2017), section 3.1."""

    label = "Picture study"
    action = "Rate the source, with or without its picture"
    summary = "No translations: how hard is the source to understand? Half the annotators see its picture."
    screen_size = 0
    studies_pictures = True

    def questions(self, picture: bool) -> list[Question]:
        difficulty = Question(
            "difficulty",
            "Difficulty",
            _("How easy is this listing to understand?"),
            [_("Very easy"), _("Easy"), _("Neutral"), _("Difficult"), _("Very difficult")],
            first_is_best=True,
        )
        fit = Question(
            "picture_fit",
            "How well it describes the picture",
            _("How well does the listing describe the picture?"),
            [_("Very well"), _("Well"), _("Neutral"), _("Poorly"), _("Very poorly")],
            first_is_best=True,
        )
        return [difficulty, fit] if picture else [difficulty]
