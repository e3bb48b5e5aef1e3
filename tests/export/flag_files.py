"""The messages of three of the server's flag files, which tensorflow-serving-api leaves out.

The fields are those of TF-Serving's session_bundle_config, monitoring_config and ssl_config protos,
in order. Only text is parsed with them, so an unknown field or a wrong type is an error.
"""

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, wrappers_pb2

_BATCHING = ("max_batch_size", "batch_timeout_micros", "max_enqueued_batches", "num_batch_threads")
_MESSAGES = {
    "BatchingParameters": dict.fromkeys(_BATCHING, ".google.protobuf.Int64Value"),
    "PrometheusConfig": {"enable": "TYPE_BOOL", "path": "TYPE_STRING"},
    "MonitoringConfig": {"prometheus_config": ".flag_files.PrometheusConfig"},
    "SSLConfig": {"server_key": "TYPE_STRING", "server_cert": "TYPE_STRING"},
}
_file = descriptor_pb2.FileDescriptorProto(
    name="flag_files.proto",
    package="flag_files",
    syntax="proto3",
    dependency=[wrappers_pb2.DESCRIPTOR.name],
)
for _name, _fields in _MESSAGES.items():
    _message = _file.message_type.add(name=_name)
    for _number, (_field, _kind) in enumerate(_fields.items(), 1):
        _type = {"type": "TYPE_MESSAGE", "type_name": _kind} if "." in _kind else {"type": _kind}
        _message.field.add(name=_field, number=_number, label="LABEL_OPTIONAL", **_type)
_types = descriptor_pool.Default().AddSerializedFile(_file.SerializeToString())
BatchingParameters, _, MonitoringConfig, SSLConfig = (
    message_factory.GetMessageClass(_types.message_types_by_name[name]) for name in _MESSAGES
)
