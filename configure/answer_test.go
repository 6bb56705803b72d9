package configure_test

import (
	"maps"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/tfwheel/tfwheel/configure"
)

func TestReadNamesEachQuestionByItsVariable(t *testing.T) {
	for dir, want := range map[string][]configure.Question{
		"testdata/bash": {
			{"TF_NEED_CUDA", "Build with GPU support? [y/N]"},
			{"TF_CUDNN_VERSION", "Which cuDNN? [Leave empty for any]"},
			{"CUDA_TOOLKIT_PATH", "Where is CUDA? [Default is $default]"},
			{"PYTHON_LIB_PATH", "Type the Python library path."},
		},
		"testdata/python": {{"TF_NEED_CUDA", "CUDA"}, {"TF_CUDNN_VERSION", "cuDNN"}},
	} {
		script, err := configure.Read(os.DirFS(dir))
		if err != nil || !slices.Equal(script.Questions, want) {
			t.Errorf("%s: got %+v, %v", dir, script, err)
		}
	}
}

func TestAnswer(t *testing.T) {
	type answers = map[string]string
	ask := func(variables ...string) (text string) {
		for _, variable := range variables {
			text += "get_var(environ_cp, '" + variable + "')\r\n"
		}
		return text
	}
	cuda := configure.Settings{Compiler: "/gcc", CUDA: &configure.CUDA{
		Version: "12.4.1", Path: "/cuda", CuDNNPath: "/cudnn", Capabilities: []string{"7.5", "9.0"},
	}}
	for name, c := range map[string]struct {
		script   string
		settings configure.Settings
		want     answers
		open     int
	}{
		"no CUDA follow-ups on a CPU": {ask("TF_NEED_CUDA", "TF_CUDA_PATHS", "LOCAL_CUDA_PATH", "MPI_HOME"), configure.Settings{}, answers{"TF_NEED_CUDA": "0"}, 0},
		"local CUDA": {
			ask("TF_CUDA_VERSION", "TF_CUDA_PATHS", "TF_CUDA_COMPUTE_CAPABILITIES", "GCC_HOST_COMPILER_PATH"), cuda,
			answers{"TF_CUDA_VERSION": "12.4", "TF_CUDA_PATHS": "/cuda,/cudnn", "TF_CUDA_COMPUTE_CAPABILITIES": "7.5,9.0", "GCC_HOST_COMPILER_PATH": "/gcc"}, 0,
		},
		"hermetic CUDA": {
			ask("HERMETIC_CUDA_VERSION") + "set_cuda_local_path(environ_cp, 'NCCL', 'LOCAL_NCCL_PATH')", cuda,
			answers{"HERMETIC_CUDA_VERSION": "12.4.1", "LOCAL_NCCL_PATH": ""}, 0,
		},
		"NCCL that the tree fetches": {ask("TF_NCCL_VERSION") + "if tf_nccl_version == '1': pass", cuda, answers{"TF_NCCL_VERSION": "1.3"}, 0},
		"0 taken for a yes":          {ask("TF_SET_ANDROID_WORKSPACE"), configure.Settings{}, answers{"TF_SET_ANDROID_WORKSPACE": ""}, 0},
		"0 taken for a no":           {ask("TF_SET_ANDROID_WORKSPACE") + "false_strings = ()", configure.Settings{}, answers{"TF_SET_ANDROID_WORKSPACE": "0"}, 0},
		"XLA off by default":         {ask("TF_ENABLE_XLA"), configure.Settings{}, answers{"TF_ENABLE_XLA": "0"}, 0},
		"XLA on by default":          {ask("TF_ENABLE_XLA") + "xla_enabled_by_default = True", configure.Settings{}, answers{"TF_ENABLE_XLA": "1"}, 0},
		"a feature":                  {ask("TF_NEED_MKL"), configure.Settings{Features: map[string]bool{"mkl": true}}, answers{"TF_NEED_MKL": "1"}, 0},
		"a fork's question":          {ask("TF_NEED_TEA"), configure.Settings{}, answers{}, 1},
		"raw answers": {
			ask("TF_NEED_TEA", "TF_NEED_GCP"), configure.Settings{Raw: answers{"TF_NEED_TEA": "0", "TF_NEED_GCP": "1"}},
			answers{"TF_NEED_TEA": "0", "TF_NEED_GCP": "1"}, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			script, err := configure.Read(fstest.MapFS{"configure": {Data: []byte("python configure.py")}, "configure.py": {Data: []byte(c.script)}})
			if err != nil {
				t.Fatal(err)
			}
			if got, open := script.Answer(c.settings); !maps.Equal(got, c.want) || len(open) != c.open {
				t.Errorf("got %q, with %q open", got, open)
			}
		})
	}
}
