package sparkvalue

import (
	"time"

	"hudiflight/internal/fault"
	"hudiflight/internal/javazone"
	"hudiflight/internal/spark"
)

// A wall time is what a clock shows, held as the instant at which one in UTC shows it.

func readWallTime(r row) (any, error) {
	t, ok := spark.CastWallTime(r.text(0))
	return orNull(t.UnixMicro(), ok)
}

func parseWallTime(r row) (any, error) {
	t, ok, err := spark.ParseWallTime(r.text(1), r.text(0))
	if err != nil {
		return nil, err
	}
	return orNull(t.UnixMicro(), ok)
}

func wallTimeIn(r row) (any, error) {
	zone, err := zoneNamed(r.text(1))
	if err != nil {
		return nil, err
	}
	return r.time(0).Add(offsetAt(r.time(0), zone)).UnixMicro(), nil
}

func instantIn(r row) (any, error) {
	zone, err := zoneNamed(r.text(1))
	if err != nil {
		return nil, err
	}
	return javazone.At(r.time(0), zone).UnixMicro(), nil
}

// instantNear places a wall time that was computed from an instant. If the clocks show it twice, it keeps that instant's offset.
func instantNear(r row) (any, error) {
	offset := offsetAt(r.time(1), r.zone)
	if t := r.time(0).Add(-offset); offsetAt(t, r.zone) == offset {
		return t.UnixMicro(), nil
	}
	return javazone.At(r.time(0), r.zone).UnixMicro(), nil
}

func offsetAt(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

func zoneNamed(name string) (*time.Location, error) {
	if zone := spark.Zone(name); zone != nil {
		return zone, nil
	}
	return nil, fault.Invalid("%.100q is not a time zone such as Europe/Oslo, UTC or +05:30", name)
}
