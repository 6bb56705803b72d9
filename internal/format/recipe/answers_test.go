package recipe

import (
	"slices"
	"testing"
)

func TestRawAnswersThatChooseAGPUBecomeItsTable(t *testing.T) {
	r := &Recipe{Configure: map[string]Text{"TF_NEED_CUDA": "1", "TF_CUDA_VERSION": "12.4", "TF_CUDA_COMPUTE_CAPABILITIES": "7.5,8.6"}}
	r.readAnswers()
	if r.CUDA == nil || r.CUDA.Version != "12.4" || !slices.Equal(r.CUDA.Capabilities, Versions{"7.5", "8.6"}) {
		t.Errorf("[cuda] is %+v", r.CUDA)
	}
	r = &Recipe{Configure: map[string]Text{"TF_NEED_CUDA": "0", "TF_CUDA_VERSION": "12.4"}}
	r.readAnswers()
	if r.CUDA != nil {
		t.Errorf("a CPU build has the table %+v", r.CUDA)
	}
}
