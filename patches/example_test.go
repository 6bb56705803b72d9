package patches_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/tfwheel/tfwheel/patches"
)

func Example() {
	tree := fstest.MapFS{"CROSSTOOL": {Data: []byte(`toolchain {
  toolchain_identifier: "local_linux"
  cxx_flag: "-std=c++11"
}
`)}}
	edit, err := patches.CompilerFlags(tree, "CROSSTOOL", []string{"-std=c++11", "-D_FORCE_INLINES"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(edit.Diff())
	// Output:
	// --- a/CROSSTOOL
	// +++ b/CROSSTOOL
	// @@ -1,4 +1,5 @@
	//  toolchain {
	//    toolchain_identifier: "local_linux"
	//    cxx_flag: "-std=c++11"
	// +  cxx_flag: "-D_FORCE_INLINES"
	//  }
}
