package kernel

import "golang.org/x/sys/cpu"

// supported lists what this processor runs, fastest first.
func supported() []*routines {
	if cpu.ARM64.HasASIMDDP {
		return []*routines{&neon, &portable}
	}
	return []*routines{&portable}
}
