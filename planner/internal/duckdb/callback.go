package duckdb

/*
#include <stdint.h>
#include <stdlib.h>

void inputBind(void *);
void inputOpen(void *);
void inputOpenCursor(void *);
void inputFill(void *, void *);
void scalarBind(void *);
void scalarCall(void *, void *, void *);
void *copyHandle(void *);
void releaseHandle(void *);
*/
import "C"

import (
	"runtime/cgo"
	"time"
	"unsafe"

	capi "github.com/duckdb/duckdb-go-bindings"
)

// The functions that DuckDB calls, from any thread. None may panic.
var (
	cInputBind       = C.inputBind
	cInputOpen       = C.inputOpen
	cInputOpenCursor = C.inputOpenCursor
	cInputFill       = C.inputFill
	cScalarBind      = C.scalarBind
	cScalarCall      = C.scalarCall
	cCopyHandle      = C.copyHandle
	cReleaseHandle   = C.releaseHandle
)

//export inputBind
func inputBind(info unsafe.Pointer) {
	if err := bindInput(capi.BindInfo{Ptr: info}); err != nil {
		capi.BindSetError(capi.BindInfo{Ptr: info}, err.Error())
	}
}

//export inputStatistics
func inputStatistics(info unsafe.Pointer, column C.uint64_t) unsafe.Pointer {
	made, _ := fromHandle[*boundInput](capi.FunctionGetBindData(capi.FunctionInfo{Ptr: info})).statistics(uint64(column))
	return made // A query can do without.
}

//export inputOpen
func inputOpen(pointer unsafe.Pointer) {
	info := capi.InitInfo{Ptr: pointer}
	if err := fromHandle[*boundInput](capi.InitGetBindData(info)).open(info); err != nil {
		capi.InitSetError(info, err.Error())
	}
}

//export inputOpenCursor
func inputOpenCursor(info unsafe.Pointer) {
	capi.InitSetInitData(capi.InitInfo{Ptr: info}, newHandle(&chunkFiller{}), cReleaseHandle)
}

//export inputFill
func inputFill(pointer, chunk unsafe.Pointer) {
	info := capi.FunctionInfo{Ptr: pointer}
	opened, f := fromHandle[*openPass](capi.FunctionGetInitData(info)), fromHandle[*chunkFiller](capi.FunctionGetLocalInitData(info))
	if err := opened.run.recordFailure(f.fill(opened, capi.DataChunk{Ptr: chunk})); err != nil {
		capi.FunctionSetError(info, err.Error())
	}
}

//export scalarBind
func scalarBind(pointer unsafe.Pointer) {
	info := capi.BindInfo{Ptr: pointer}
	zone, err := fromHandle[scalar](capi.ScalarFunctionBindGetExtraInfo(info)).timeZone(info)
	if err != nil {
		capi.ScalarFunctionBindSetError(info, err.Error())
		return
	}
	capi.ScalarFunctionSetBindData(info, newHandle(zone), cReleaseHandle)
	capi.ScalarFunctionSetBindDataCopy(info, cCopyHandle)
}

//export scalarCall
func scalarCall(pointer, input, output unsafe.Pointer) {
	info := capi.FunctionInfo{Ptr: pointer}
	function, zone := fromHandle[scalar](capi.ScalarFunctionGetExtraInfo(info)), fromHandle[*time.Location](capi.ScalarFunctionGetBindData(info))
	if err := function.call(capi.DataChunk{Ptr: input}, capi.Vector{Ptr: output}, zone); err != nil {
		capi.ScalarFunctionSetError(info, err.Error())
	}
}

// newHandle lets DuckDB hold a Go value, until it calls releaseHandle.
func newHandle(value any) unsafe.Pointer {
	cell := C.malloc(C.sizeof_uintptr_t)
	*(*cgo.Handle)(cell) = cgo.NewHandle(value)
	return cell
}

func fromHandle[T any](cell unsafe.Pointer) T { return (*cgo.Handle)(cell).Value().(T) }

//export copyHandle
func copyHandle(cell unsafe.Pointer) unsafe.Pointer { return newHandle(fromHandle[any](cell)) }

//export releaseHandle
func releaseHandle(cell unsafe.Pointer) {
	if value, ok := fromHandle[any](cell).(interface{ release() }); ok {
		value.release()
	}
	(*cgo.Handle)(cell).Delete()
	C.free(cell)
}
