package bazel

import (
	"testing"
)

func TestEveryFailureOfAKeepGoingBuildIsListed(t *testing.T) {
	var all Errors
	all.Read("ERROR: /tree/a/BUILD:3:11: Compiling a/one.cc failed: (Exit 1): gcc failed: error executing command")
	if all.Further() != nil {
		t.Error("one failure is told twice")
	}
	all.Read("ERROR: An error occurred during the fetch of repository 'png':")
	all.Read("ERROR: /tree/b/BUILD:1:1: //b:b depends on @png//:png in repository @png which failed to fetch. no such package '@png//'")
	all.Read("ERROR: /tree/c/BUILD:9:8: Executing genrule //c:c failed: (Exit 2): bash failed")
	want := "3 things failed in all:\nCompiling a/one.cc\nfetch of repository 'png'\nExecuting genrule //c:c"
	if got := all.Further(); len(got) != 1 || got[0].Message != want {
		t.Errorf("got %+v", got)
	}
}
