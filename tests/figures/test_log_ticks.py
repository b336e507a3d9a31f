from svmviz.figures.scene import Axis


def test_a_log_axis_writes_its_numbers_as_the_page_does():
    ticks = Axis("J", range=(1e4, 1e7), log=True).labelled_ticks()
    assert [words for _, words in ticks] == ["10,000", "100,000", "1,000,000", "10,000,000"]
