package configure_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/tfwheel/tfwheel/configure"
)

func Example() {
	script, err := configure.Read(fstest.MapFS{"configure": {Data: []byte(`
if [ -z "$PYTHON_BIN_PATH" ]; then
  read -p "Which Python? " PYTHON_BIN_PATH
fi
while [ "$TF_NEED_TEA" == "" ]; do
  read -p "Make tea? " INPUT
done
`)}})
	if err != nil {
		log.Fatal(err)
	}
	answers, open := script.Answer(configure.Settings{Python: "/usr/bin/python3"})
	fmt.Println(answers)
	fmt.Println(open)
	// Output:
	// map[PYTHON_BIN_PATH:/usr/bin/python3]
	// [{TF_NEED_TEA Make tea?}]
}
