GOLANGCI_LINT := golangci-lint=2.12.2
PYTHON_LINTERS := ruff==0.14.0 mypy==1.18.2 numpy==2.2.6 types-setuptools==80.9.0.20250822
PYTHON_SCRIPTS := configure/hooks/sitecustomize.py toolchains/describe_python.py internal/verify/checks.py \
	internal/sample/project/tensorflow/tools/pip_package/setup.py
CONDA := $(firstword $(foreach client,micromamba mamba conda,$(shell command -v $(client))))

.PHONY: build demo test lint

build:
	CGO_ENABLED=0 go build -o bin/tfwheel ./cmd/tfwheel

demo: build
	bin/tfwheel build --sample

test:
	go test -timeout 30m ./...

lint: .tools/go/bin/golangci-lint .tools/python/bin/mypy
	.tools/go/bin/golangci-lint run ./...
	go vet ./...
	.tools/python/bin/ruff check .
	.tools/python/bin/ruff format --check .
	.tools/python/bin/mypy $(PYTHON_SCRIPTS)
	cd internal/sample/project && $(CURDIR)/.tools/python/bin/mypy --config-file $(CURDIR)/mypy.ini -p tensorflow

.tools/go/bin/golangci-lint:
	$(or $(CONDA),$(error micromamba, mamba or conda must be on PATH)) create --yes --quiet --prefix $(CURDIR)/.tools/go --override-channels -c conda-forge $(GOLANGCI_LINT)

.tools/python/bin/mypy:
	python3 -m venv .tools/python
	.tools/python/bin/pip install --quiet $(PYTHON_LINTERS)
