package bazelrc_test

import (
	"fmt"
	"testing/fstest"

	"github.com/tfwheel/tfwheel/bazelrc"
)

func Example() {
	rc := bazelrc.Read(fstest.MapFS{".bazelrc": {Data: []byte("build:cuda --repo_env=TF_NEED_CUDA=1\n")}}, ".bazelrc")
	fmt.Println(rc.Has("cuda"), rc.Value("TF_NEED_CUDA", "cuda"))

	// Bazel 0.24.1 has no --repo_env.
	flags := bazelrc.Spell("0.24.1", "--repo_env=CC=gcc", "--action_env=NOTE=two words")
	fmt.Print(bazelrc.Lines("build", flags...))
	// Output:
	// true 1
	// build "--action_env=NOTE=two words"
}
