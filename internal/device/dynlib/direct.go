package dynlib

import (
	"reflect"
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

// A Direct binding gives a func variable calls that allocate nothing, for the C
// functions that every launch needs. An ordinary binding goes through
// [reflect.MakeFunc], which allocates at each call.
//
// The arguments must be integers or pointers, and the result a C int. Go's compiler
// puts on the heap whatever is passed by address through a func variable, so that
// memory cannot move while C uses it. To allocate nothing, pass addresses that are
// on the heap already.
type Direct func(function)

// Direct1 binds a function of 1 argument.
func Direct1[A any, R ~int32](variable *func(A) R) Direct {
	return func(fn function) {
		*variable = func(a A) R {
			return R(fn.call(a))
		}
	}
}

// Direct2 binds a function of 2 arguments.
func Direct2[A, B any, R ~int32](variable *func(A, B) R) Direct {
	return func(fn function) {
		*variable = func(a A, b B) R {
			return R(fn.call(a, b))
		}
	}
}

// Direct4 binds a function of 4 arguments.
func Direct4[A, B, C, D any, R ~int32](variable *func(A, B, C, D) R) Direct {
	return func(fn function) {
		*variable = func(a A, b B, c C, d D) R {
			return R(fn.call(a, b, c, d))
		}
	}
}

// Direct5 binds a function of 5 arguments.
func Direct5[A, B, C, D, E any, R ~int32](variable *func(A, B, C, D, E) R) Direct {
	return func(fn function) {
		*variable = func(a A, b B, c C, d D, e E) R {
			return R(fn.call(a, b, c, d, e))
		}
	}
}

// Direct9 binds a function of 9 arguments.
func Direct9[A, B, C, D, E, F, G, H, I any, R ~int32](variable *func(A, B, C, D, E, F, G, H, I) R) Direct {
	return func(fn function) {
		*variable = func(a A, b B, c C, d D, e E, f F, g G, h H, i I) R {
			return R(fn.call(a, b, c, d, e, f, g, h, i))
		}
	}
}

// Direct11 binds a function of 11 arguments.
func Direct11[A, B, C, D, E, F, G, H, I, J, K any, R ~int32](variable *func(A, B, C, D, E, F, G, H, I, J, K) R) Direct {
	return func(fn function) {
		*variable = func(a A, b B, c C, d D, e E, f F, g G, h H, i I, j J, k K) R {
			return R(fn.call(a, b, c, d, e, f, g, h, i, j, k))
		}
	}
}

// A function is the address of a C function.
type function uintptr

// A frame holds the arguments of one call, as machine words.
type frame [11]uintptr

// frames are reused because [purego.SyscallN] moves its list of arguments to the heap.
var frames = sync.Pool{New: func() any { return new(frame) }}

func (fn function) call(arguments ...any) int32 {
	words := frames.Get().(*frame)
	defer frames.Put(words)
	for i, argument := range arguments {
		words[i] = word(reflect.ValueOf(argument))
	}
	result, _, _ := purego.SyscallN(uintptr(fn), words[:len(arguments)]...)
	runtime.KeepAlive(arguments) // The collector does not see the pointers among the words.
	return int32(result)
}

func word(argument reflect.Value) uintptr {
	switch {
	case argument.CanInt():
		return uintptr(argument.Int())
	case argument.CanUint():
		return uintptr(argument.Uint())
	}
	return uintptr(argument.UnsafePointer())
}
