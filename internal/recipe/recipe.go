// Package recipe reads what the user asks for: the recipe file, the site's settings and the flags.
// docs/recipe.md describes each key.
package recipe

// Format is the version of the recipe that this release reads.
const Format = 1

// DefaultSource is where TensorFlow is cloned from unless the recipe says otherwise.
const DefaultSource = "https://github.com/tensorflow/tensorflow"

// Recipe is one build's settings. After [Load] and [Recipe.Finish], every path in it is absolute.
type Recipe struct {
	Format  int  `toml:"format"`
	Patches List `toml:"patches"`
	Allow   List `toml:"allow"`

	Source       Source          `toml:"source"`
	Python       Python          `toml:"python"`
	CUDA         *CUDA           `toml:"cuda"`
	ROCm         *ROCm           `toml:"rocm"`
	Accelerators []Accelerator   `toml:"accelerator"`
	Compiler     Compiler        `toml:"compiler"`
	Features     map[string]bool `toml:"features"`
	Configure    map[string]Text `toml:"configure"`
	Bazel        Bazel           `toml:"bazel"`
	Toolchains   Toolchains      `toml:"toolchains"`
	Mirrors      []Mirror        `toml:"mirror"`
	Overrides    []Override      `toml:"override"`
	Network      Network         `toml:"network"`
	Wheel        Wheel           `toml:"wheel"`
	Verify       Verify          `toml:"verify"`

	// Dir is the folder of the recipe file, or the current one.
	Dir string `toml:"-"`
	// Targets, from --target, are built in the wheel's place.
	Targets []string `toml:"-"`
	// Platform, from --platform, is the system to plan for, if not this one.
	Platform string `toml:"-"`
	// Accelerator names the entry of a matrix that [Recipe.Variants] made this recipe from.
	Accelerator string `toml:"-"`
}

// Source is the [source] table.
type Source struct {
	URL string `toml:"url"`
	Ref Text   `toml:"ref"`
}

// Python is the [python] table.
type Python struct {
	Version  Versions `toml:"version"`
	Path     string   `toml:"path"`
	Packages List     `toml:"packages"`
	// Local has this Python serve as the tree's hermetic one.
	Local bool `toml:"local"`
}

// CUDA is the [cuda] table, whose presence asks for a GPU build.
type CUDA struct {
	Version      Text     `toml:"version"`
	Path         string   `toml:"path"`
	CuDNN        Text     `toml:"cudnn"`
	CuDNNPath    string   `toml:"cudnn_path"`
	CuDNNArchive string   `toml:"cudnn_archive"`
	NCCLPath     string   `toml:"nccl_path"`
	Capabilities Versions `toml:"capabilities"`
	Compiler     string   `toml:"compiler"`
	Hermetic     bool     `toml:"hermetic"`
}

// Compiler is the [compiler] table.
type Compiler struct {
	Name     string `toml:"name"`
	Version  Text   `toml:"version"`
	Path     string `toml:"path"`
	CxxFlags Flags  `toml:"cxx_flags"`
	CPU      string `toml:"cpu"`
	Glibc    Text   `toml:"glibc"`
	// ShareWork is nil for the default, which is on.
	ShareWork *bool `toml:"share_work"`
}

// SharesWork reports whether compiles may share precompiled headers and objects.
func (c Compiler) SharesWork() bool { return c.ShareWork == nil || *c.ShareWork }

// Bazel is the [bazel] table.
type Bazel struct {
	Version    Text      `toml:"version"`
	Path       string    `toml:"path"`
	Targets    Flags     `toml:"targets"`
	Flags      Flags     `toml:"flags"`
	Jobs       int       `toml:"jobs"`
	Memory     Megabytes `toml:"memory"`
	OutputRoot string    `toml:"output_root"`
	// DiskCache is a folder, "false" for none, or empty for the one in our cache.
	DiskCache      Text              `toml:"disk_cache"`
	RemoteCache    string            `toml:"remote_cache"`
	RemoteExecutor string            `toml:"remote_executor"`
	RemoteInstance string            `toml:"remote_instance"`
	RemoteHeaders  map[string]string `toml:"remote_headers"`
	RemoteReadOnly bool              `toml:"remote_read_only"`
}

// Toolchains is the [toolchains] table.
type Toolchains struct {
	Managed bool `toml:"managed"`
}

// Mirror is one [[mirror]].
type Mirror struct {
	Prefix string `toml:"prefix"`
	Name   string `toml:"name"`
	URL    string `toml:"url"`
}

// Override is one [[override]].
type Override struct {
	Name        string  `toml:"name"`
	URL         string  `toml:"url"`
	Commit      Text    `toml:"commit"`
	SHA256      string  `toml:"sha256"`
	StripPrefix *string `toml:"strip_prefix"`
	Path        string  `toml:"path"`
	Transitive  bool    `toml:"transitive"`
	// Patches are the recipe's own for this repository, and DropPatches the file names of the tree's that are left out.
	Patches     List `toml:"patches"`
	DropPatches List `toml:"drop_patches"`
}

// HasSource is false for an override that changes only the patches.
func (o Override) HasSource() bool { return o.Commit != "" || o.SHA256 != "" || o.Path != "" }

// Network is the [network] table.
type Network struct {
	Proxy        string `toml:"proxy"`
	NoProxy      string `toml:"no_proxy"`
	CABundle     string `toml:"ca_bundle"`
	Netrc        string `toml:"netrc"`
	MirrorsOnly  bool   `toml:"mirrors_only"`
	PipIndex     string `toml:"pip_index"`
	CondaChannel string `toml:"conda_channel"`
	// TagsForReleases lets a git tag stand for a release asset that cannot be had.
	TagsForReleases bool `toml:"tags_for_releases"`
}

// Wheel is the [wheel] table.
type Wheel struct {
	Name          string `toml:"name"`
	VersionSuffix string `toml:"version_suffix"`
	Manylinux     string `toml:"manylinux"`
}

// Verify is the [verify] table.
type Verify struct {
	Commands          Commands `toml:"commands"`
	Packages          List     `toml:"packages"`
	BazelTests        Flags    `toml:"bazel_tests"`
	Seed              int      `toml:"seed"`
	Threads           int      `toml:"threads"`
	GPUMemoryFraction Fraction `toml:"gpu_memory_fraction"`
	SoftPlacement     bool     `toml:"soft_placement"`
	LogDevices        bool     `toml:"log_devices"`
	TimeoutSeconds    int      `toml:"timeout_seconds"`
}
