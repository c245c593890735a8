import random

from evaluations.metrics import MetricSpec, build_metric

SENTENCES = {
    "english": ("The cat sat on the mat today.", "The cat sat on the mat again."),
    "chinese": ("我今天早上去北京大学上课", "我今天早上去北京大学开会"),
    "japanese": ("私は毎朝コーヒーを飲みます", "私は毎朝コーヒーを買います"),
    "thai": ("วันนี้อากาศดีมากที่กรุงเทพ", "วันนี้อากาศดีมากที่เชียงใหม่"),
    "hindi": ("मैं आज सुबह किताब पढ़ रहा हूँ", "मैं आज सुबह किताब लिख रहा हूँ"),
    "arabic": ("ذهب الولد إلى المدرسة في الصباح", "ذهب الولد إلى المدرسة في المساء"),
}


def score(name, output, reference=None, **options):
    return build_metric(MetricSpec(name=name, options=options)).score([output], [reference]).values[0]


def random_pairs(vocabulary, *, separators=(" ",), n=120, seed=7):
    """Outputs, some of them empty, and references that are never blank."""
    rng = random.Random(seed)

    def text(least):
        return "".join(rng.choice(vocabulary) + rng.choice(separators) for _ in range(rng.randint(least, 12)))

    return [text(0) for _ in range(n)], [text(1) for _ in range(n)]
