package gpucode

import (
	"regexp"
	"strings"
)

// Vendor is the maker of a GPU or of a library for it.
type Vendor string

// The vendors.
const (
	NVIDIA Vendor = "NVIDIA"
	AMD    Vendor = "AMD"
)

var (
	windowsVersion = regexp.MustCompile(`64_[\d_]+$`)
	nvidiaStem     = regexp.MustCompile(`^(cuda|nvcuda|cudart|cublas(lt)?|cufftw?|curand|cusolver(mg)?|cusparse(lt)?|cupti|cufile|cudnn\w*|` +
		`nccl|nvrtc.*|nvjitlink\w*|nvinfer\w*|nvtoolsext|nvshmem\w*|nvvm|nvml|nvidia-.+)$`)
	amdStem = regexp.MustCompile(`^(amdhip(64)?|amd_comgr|hip_hcc|hsa-runtime64|hsakmt|miopen|rccl|rocm[_-].+|` +
		`(hip|roc)(blas(lt)?|fft|rand|solver|sparse(lt)?|rtc|tracer64|tx64|profiler.*))$`)
)

// Stem is a library's name with no platform or version: "cudart" for both
// libcudart.so.12 and cudart64_90.dll.
func Stem(library string) string {
	name, _, _ := strings.Cut(strings.ToLower(library), ".")
	return windowsVersion.ReplaceAllString(strings.TrimPrefix(name, "lib"), "")
}

// VendorOf is "" for a library that belongs to neither CUDA nor ROCm.
func VendorOf(library string) Vendor {
	switch stem := Stem(library); {
	case nvidiaStem.MatchString(stem):
		return NVIDIA
	case amdStem.MatchString(stem):
		return AMD
	}
	return ""
}

// IsDriver reports whether the library comes with NVIDIA's driver and with no toolkit.
func IsDriver(library string) bool {
	stem := Stem(library)
	return stem == "cuda" || stem == "nvcuda" || stem == "nvml" || strings.HasPrefix(stem, "nvidia-")
}
