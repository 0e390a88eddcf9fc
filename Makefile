PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test soundness lint

install: .venv/installed

.venv/installed: setup.py constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[test,lint]"
	touch $@

demo: install
	$(BIN)/mgmp plan --robot kuka --planner mgmp --scene examples/kuka_scene.yaml --request examples/kuka_request.yaml --out out/demo.json --export out/demo.csv
	$(BIN)/mgmp plot motion --robot baxter --planner mgmp --scene examples/baxter_scene.yaml --request examples/baxter_request.yaml --out out/baxter_shelf.png

test: install
	$(BIN)/python -m pytest -q --ignore test/ros
	$(BIN)/python test/ros_env/build.py .venv-ros
	.venv-ros/python -m pytest -q test/ros

soundness: install
	$(BIN)/python test/soundness.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
