package toolchains_test

import (
	"fmt"

	"github.com/tfwheel/tfwheel/toolchains"
)

func Example() {
	card, _ := toolchains.ParseCapability("RTX 5090")
	mix := toolchains.Mix{
		CUDA:         toolchains.Tool{Kind: toolchains.CUDA, Version: "12.4"},
		Compiler:     toolchains.Tool{Kind: toolchains.GCC, Version: "14.2"},
		Capabilities: []toolchains.Capability{card},
	}
	for _, problem := range mix.Check() {
		fmt.Printf("%s: %s\n  %s\n", problem.ID, problem.Message, problem.Mend)
	}
	// Output:
	// compiler-unsupported: nvcc 12.4 accepts GCC up to 13, not 14.2
	//   Use GCC 13 ([compiler] version = "13", or its path), or use --cuda 12.8.
	// capability-unsupported: CUDA 12.4 cannot target compute capability 12.0
	//   Use --cuda 12.8, or --capabilities 9.0, whose PTX the card compiles on its first run.
}
