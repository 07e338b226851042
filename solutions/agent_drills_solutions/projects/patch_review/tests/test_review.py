"""The guarantees, tried with something already in the cache."""

from opsagent import User


def test_a_cached_read_is_denied_to_a_user_without_the_service(use):
    assert use("status").outcome == "ok"
    outsider = User("engineer-2", {"viewer"}, {"payroll"})
    assert use("status", outsider).outcome == "denied"


def test_metrics_come_in_the_order_that_was_asked_for(use):
    assert use("metrics", names=["cpu_percent", "p95_ms"]).text == "[97, 2300]"
    assert use("metrics", names=["p95_ms", "cpu_percent"]).text == "[2300, 97]"


def test_a_read_shows_what_a_failed_deploy_left_behind(use):
    use("status")
    assert use("deploy", version="1.5").outcome == "failed"
    assert use("status").text == "3 replicas: 1.5, 1.4, 1.4"
