"""The pip build. Its metadata is in `setup.cfg`; colcon reads `CMakeLists.txt` instead."""

from setuptools import find_namespace_packages, setup

SHIPPED = {f"umpcd_ros.share.{folder}": folder for folder in ("models", "config", "msg")}

setup(
    packages=[
        *find_namespace_packages(include=["umpcd_ros", "umpcd_ros.*"], exclude=["*.__pycache__"]),
        *SHIPPED,
    ],
    package_dir=SHIPPED,
    package_data={"": ["*.html", "*.css", "*.js"], **{package: ["**/*"] for package in SHIPPED}},
)
