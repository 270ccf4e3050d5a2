"""Banners never stack, and views are grouped in their menu."""

from PySide6.QtWidgets import QMenu


def open_new_problem(driver):
    driver.press_keys("Ctrl+N")
    driver.enter_problem("A 1 B 2")
    driver["problem.notes"].setPlainText("Watch A.")
    driver.click_widget("problem.apply")
    driver.wait_for_jobs()


def list_visible_banners(driver):
    return [name for name in ("notes", "message") if driver[name].isVisible()]


def test_a_message_replaces_the_notes_until_it_is_closed(open_driver):
    driver = open_driver()
    driver.press_keys("I")
    assert list_visible_banners(driver) == ["notes"]
    driver.window.messages.show_status("Wrote a file")
    assert list_visible_banners(driver) == ["message"]
    driver.click_widget("message.close")
    assert list_visible_banners(driver) == ["notes"]
    driver.window.messages.show_status("Wrote a file")
    driver.press_keys("I")
    assert list_visible_banners(driver) == ["notes"]


def test_a_student_gets_an_offer_and_a_presenter_does_not(open_driver):
    driver = open_driver()
    open_new_problem(driver)
    assert "test yourself" in driver.message
    driver.press_keys("F5")
    assert not list_visible_banners(driver)
    open_new_problem(driver)
    assert "test yourself" not in driver.message


def test_views_stand_under_their_headings(open_driver):
    driver = open_driver()
    driver.click_widget("chain.chart")
    menu = driver["chain.chart"].findChild(QMenu)
    texts = [each.text() for each in menu.actions() if each.text()]
    menu.close()
    expected = ["Each update", "Table", "This run", "RMS error", "Averaged over runs", "Many runs"]
    assert [text for text in texts if text in expected] == expected
