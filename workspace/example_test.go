package workspace_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/tfwheel/tfwheel/workspace"
)

func Example() {
	tree := fstest.MapFS{"WORKSPACE": {Data: []byte(`VERSION = "1.2"
http_archive(name = "zip", url = "https://code.example/zip-%s.tar.gz" % VERSION)
`)}}
	w, err := workspace.Read(tree)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(w.Dependencies[0].URLs)

	edits, err := w.Rewrite(nil, []workspace.Mirror{{Prefix: "https://code.example/", URL: "https://mirror.example/code/"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(string(edits[0].After))
	// Output:
	// [https://code.example/zip-1.2.tar.gz]
	// VERSION = "1.2"
	// http_archive(name = "zip", url = "https://mirror.example/code/zip-%s.tar.gz" % VERSION)
}
