"""The devices of this machine."""

from . import _native


class PhysicalDevice(object):
    def __init__(self, device_type, index):
        # type: (str, int) -> None
        self.device_type = device_type
        self.name = "/physical_device:%s:%d" % (device_type, index)

    def __repr__(self):
        # type: () -> str
        return "PhysicalDevice(name=%r, device_type=%r)" % (self.name, self.device_type)


def list_physical_devices(device_type=None):
    # type: (str | None) -> list[PhysicalDevice]
    gpus = [PhysicalDevice("GPU", index) for index in range(_native.gpu_count())]
    devices = [PhysicalDevice("CPU", 0)] + gpus
    return [found for found in devices if device_type in (None, found.device_type)]
