"""Packs the extension as plain data, so the wheel's tag wrongly says "any", as 0.8's does."""

from setuptools import setup

_VERSION = "0.1.0"

REQUIRED_PACKAGES = ["numpy >= 1.16"]

setup(
    name="tfwheel_sample",
    version=_VERSION,
    description="A small project that is built the way TensorFlow is",
    install_requires=REQUIRED_PACKAGES,
    packages=["tensorflow"],
    package_data={"tensorflow": ["*.so", "*.pyi"]},
)
