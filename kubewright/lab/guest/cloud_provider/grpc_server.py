"""Just enough gRPC, over HTTP/2 on a Unix socket, for small unary calls. The image has only Python's own library.

Headers are not decoded, so the handler must tell its methods apart by their messages.
"""

import socketserver
import struct
from collections.abc import Callable, Mapping

Message = Mapping[int, bytes]

_PREFACE_BYTES = 24
_DATA, _HEADERS, _SETTINGS, _PING, _WINDOW_UPDATE = 0, 1, 4, 6, 8
_END_STREAM = _ACK = 1
_END_HEADERS = 4


def decode(data: bytes) -> dict[int, bytes]:
    """Of a protobuf message whose fields are all strings, bytes or messages."""
    fields, at = {}, 0
    while at < len(data):
        number, length, shift, at = data[at] >> 3, 0, 0, at + 1
        while True:
            length, shift, at = length | (data[at] & 0x7F) << shift, shift + 7, at + 1
            if data[at - 1] < 0x80:
                break
        fields[number], at = data[at : at + length], at + length
    return fields


def encode(message: Message) -> bytes:
    data = bytearray()
    for number, value in message.items():
        data.append(number << 3 | 2)
        length = len(value)
        while length >= 0x80:
            data.append(length & 0x7F | 0x80)
            length >>= 7
        data += bytes([length]) + value
    return bytes(data)


def _headers(fields: Mapping[str, str]) -> bytes:
    """HPACK literals, which are shorter than 127 bytes here."""
    return b"".join(b"\0" + b"".join(bytes([len(text)]) + text.encode() for text in pair) for pair in fields.items())


def serve(path: str, answer: Callable[[Message], Message]) -> None:
    class Handler(socketserver.StreamRequestHandler):
        def handle(self) -> None:
            self.rfile.read(_PREFACE_BYTES)
            self._send(_SETTINGS, 0, 0, b"")
            bodies: dict[int, bytes] = {}
            while len(head := self.rfile.read(9)) == 9:
                kind, flags, stream = struct.unpack(">BBI", head[3:])
                payload = self.rfile.read(int.from_bytes(head[:3]))
                if kind in (_SETTINGS, _PING) and not flags & _ACK:
                    self._send(kind, _ACK, 0, payload if kind == _PING else b"")
                elif kind == _DATA:
                    bodies[stream] = bodies.get(stream, b"") + payload
                    if payload:
                        self._send(_WINDOW_UPDATE, 0, 0, len(payload).to_bytes(4))
                    if flags & _END_STREAM:
                        self._reply(stream, decode(bodies.pop(stream)[5:]))

        def _reply(self, stream: int, request: Message) -> None:
            self._send(_HEADERS, _END_HEADERS, stream, _headers({":status": "200", "content-type": "application/grpc"}))
            try:
                body, status = encode(answer(request)), "0"
                self._send(_DATA, 0, stream, struct.pack(">BI", 0, len(body)) + body)
            except Exception as error:  # The caller must get an answer whatever went wrong.
                print(error)
                status = "2"
            self._send(_HEADERS, _END_HEADERS | _END_STREAM, stream, _headers({"grpc-status": status}))

        def _send(self, kind: int, flags: int, stream: int, payload: bytes) -> None:
            self.wfile.write(len(payload).to_bytes(3) + struct.pack(">BBI", kind, flags, stream) + payload)

    class Server(socketserver.ThreadingUnixStreamServer):
        daemon_threads = True

    Server(path, Handler).serve_forever()
