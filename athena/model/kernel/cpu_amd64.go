package kernel

import "golang.org/x/sys/cpu"

// supported lists what this processor runs, fastest first.
func supported() (sets []*routines) {
	if x := &cpu.X86; x.HasAVX512F && x.HasAVX512BW && x.HasAVX512DQ && x.HasAVX512VNNI {
		sets = append(sets, &avx512)
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, &avx2)
	}
	return append(sets, &portable)
}
