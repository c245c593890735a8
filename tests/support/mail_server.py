"""A real SMTP server on loopback, which keeps what it is sent."""

import asyncio
import re
import threading
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.support.processes import free_port


class MailServer:
    """It refuses the addresses in `refused`, and confirms no message while `answering` is clear."""

    def __init__(self, **options):
        self.messages, self.refused, self.answering = [], set(), threading.Event()
        self.answering.set()
        self._controller = Controller(self, hostname="127.0.0.1", port=free_port(), **options)
        self.port = self._controller.port
        self.env = {
            "EMAIL_URL": f"smtp://127.0.0.1:{self.port}",
            "EVENHAND_MAIL_FROM": "Reviews <reviews@example.org>",
        }

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.refused:
            return f"550 There is no mailbox {address}"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = message_from_bytes(envelope.content, policy=policy.default)
        message.recipients = envelope.rcpt_tos
        self.messages.append(message)
        while not self.answering.is_set():
            await asyncio.sleep(0.01)
        return "250 OK"

    def take(self):
        """The messages since the last call, by their one recipient."""
        taken, self.messages = self.messages, []
        by_address = {address: one for one in taken for address in one.recipients}
        assert len(by_address) == len(taken)
        return by_address


def links_in(message):
    return re.findall(r"https?://\S+", message.get_content())
