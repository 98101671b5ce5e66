"""The three things that are trained: the reader, the felt network and the stack detector."""

from pathlib import Path

from torch import Tensor, nn

from vision.reading.models_folder import SHIPPED
from vision.training.classifier import Classifier, export_classifier
from vision.training.cover import Cover, export_cover
from vision.training.detector import detect, export_detector, new_detector, varied
from vision.training.examples import examples
from vision.training.felt_scenes import draw_felt
from vision.training.scenes import draw_cards, draw_chips


class ReaderTraining(nn.Module):  # type: ignore[misc]
    """Both stages learn together, so that the classifier always meets the detector's present mistakes."""

    draw = staticmethod(draw_cards)

    def __init__(self) -> None:
        super().__init__()
        self.detector, self.classifier = new_detector(SHIPPED / "detector.yaml"), Classifier()

    def losses(self, scenes: Tensor, labels: Tensor) -> dict[str, Tensor]:
        pictures, labels = varied(scenes, labels)
        loss, cells = detect(self.detector, pictures, labels)
        return {"detector": loss, **self.classifier.losses(examples(pictures, labels, cells))}

    def export(self, work: Path, models: Path) -> None:
        export_detector(self.detector, work, models / "detector.onnx")
        export_classifier(self.classifier, models / "classifier.onnx")


class StacksTraining(nn.Module):  # type: ignore[misc]
    draw = staticmethod(draw_chips)

    def __init__(self) -> None:
        super().__init__()
        self.detector = new_detector(SHIPPED / "stacks.yaml")

    def losses(self, scenes: Tensor, labels: Tensor) -> dict[str, Tensor]:
        return {"detector": detect(self.detector, *varied(scenes, labels))[0]}

    def export(self, work: Path, models: Path) -> None:
        export_detector(self.detector, work, models / "stacks.onnx")


class FeltTraining(Cover):
    draw = staticmethod(draw_felt)

    def export(self, work: Path, models: Path) -> None:
        export_cover(self, models / "felt.onnx")


TRAININGS = {"reader": ReaderTraining, "felt": FeltTraining, "stacks": StacksTraining}
