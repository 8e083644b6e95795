from sqlalchemy import event

from folioline.workers.queues import celery_app


def test_a_queue_that_another_process_makes_at_the_same_moment_is_shared(store):
    with celery_app(store).connection_for_write() as connection:
        channel = connection.default_channel

        @event.listens_for(channel.session, "before_flush", once=True)
        def overtake(*_):
            with channel.session.bind.begin() as other:
                other.exec_driver_sql("INSERT INTO kombu_queue (name) VALUES ('contested')")

        channel._new_queue("contested")
        channel._put("contested", {"work": 1})
        assert channel._get("contested") == {"work": 1}
