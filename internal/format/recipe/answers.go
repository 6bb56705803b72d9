package recipe

import "cmp"

// readAnswers turns the raw answers that choose a GPU into the tables that they stand for, so that the whole plan agrees with them.
func (r *Recipe) readAnswers() {
	choosesNothing := r.CUDA == nil && r.ROCm == nil && len(r.Accelerators) == 0
	switch {
	case choosesNothing && r.Configure["TF_NEED_CUDA"] == "1":
		r.CUDA = &CUDA{}
	case choosesNothing && r.Configure["TF_NEED_ROCM"] == "1":
		r.ROCm = &ROCm{}
	}
	if r.ROCm != nil && len(r.ROCm.GFX) == 0 {
		r.ROCm.GFX = SplitVersions(string(r.Configure["TF_ROCM_AMDGPU_TARGETS"]))
	}
	cuda := r.CUDA
	if cuda == nil {
		return
	}
	cuda.Version = cmp.Or(cuda.Version, r.Configure["HERMETIC_CUDA_VERSION"], r.Configure["TF_CUDA_VERSION"])
	cuda.CuDNN = cmp.Or(cuda.CuDNN, r.Configure["HERMETIC_CUDNN_VERSION"], r.Configure["TF_CUDNN_VERSION"])
	if len(cuda.Capabilities) == 0 {
		cuda.Capabilities = SplitVersions(string(cmp.Or(r.Configure["HERMETIC_CUDA_COMPUTE_CAPABILITIES"], r.Configure["TF_CUDA_COMPUTE_CAPABILITIES"])))
	}
}
