package status

// The problems of a device.
const (
	DeviceFailed  Code = "device_failed"
	DeviceMissing Code = "device_missing"
	DriverFailed  Code = "driver_failed"
)

var deviceCodes = []Code{DeviceFailed, DeviceMissing, DriverFailed}
