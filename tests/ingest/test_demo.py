from roadtriage_ingest.demo import draw_scene


def test_a_scene_depends_on_its_seed_and_viewpoint_alone():
    assert draw_scene(1) == draw_scene(1)
    assert len({draw_scene(1), draw_scene(2), draw_scene(1, viewpoint=1), draw_scene(1, ())}) == 4
