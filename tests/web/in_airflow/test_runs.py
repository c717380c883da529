"""What Airflow tells and shows of runs. These need no browser, and share its tests' Airflow."""

import pytest

from tests.airflow import secret_mail
from tests.scheduler import Api, wait_for
from tests.web.hosting import PASSWORD, add_user

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def admin(url):
    return Api(url, "admin", PASSWORD)


def test_stuck_runs_are_ended_and_reported_but_not_each_time(root, admin):
    seldom, always = root.with_name("now and then"), root.with_name("each time")
    for number in 1, 2:
        assert admin.run("stuck").state == "failed"
        wait_for(lambda n=number: always.exists() and always.read_text() == "timed_out\n" * n, seconds=120)
    assert seldom.read_text() == "timed_out\n"


def test_the_overview_says_when_the_dag_is_paused(admin):
    for is_paused in True, False:
        admin.pause("route_mail", is_paused)
        assert ("is paused" in admin.http.get("/logospot/overview").text) == is_paused


def test_a_viewer_learns_nothing_of_other_departments_mail(root, url, admin):
    add_user(admin, "grace", "Viewer")
    room = secret_mail.fill(root.with_name("secret"))
    secret_mail.check_that_a_run_shows_no_secret(room, admin, Api(url, "grace", PASSWORD))
