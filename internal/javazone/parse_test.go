package javazone

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hudiflight/internal/fault"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"": "UTC", "z": "UTC", "etc/utc": "UTC", "GMT+0": "UTC", "-00:00": "UTC",
		"+9": "+09:00", "utc+0530": "+05:30", "GMT-03:30": "-03:30", "+18:00": "+18:00",
		"Asia/Tokyo\r\n": "Asia/Tokyo", "AMERICA/NEW_YORK": "America/New_York", "pst": "America/Los_Angeles", "Etc/GMT+5": "Etc/GMT+5",
	} {
		zone, err := Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, zone.String(), text)
	}
	for _, text := range []string{"Mars/Olympus", "+18:01", "+05:60", "Local", "localtime", "posix/Asia/Tokyo", "../UTC"} {
		_, err := Parse(text)
		assert.ErrorIs(t, err, fault.ErrInvalid, text)
	}
}

func TestAt(t *testing.T) {
	for _, test := range []struct{ zone, wall, want string }{
		{"-03:30", "2024-03-10 02:30:00", "2024-03-10T02:30:00-03:30"},
		{"America/New_York", "2024-03-10 02:30:00", "2024-03-10T03:30:00-04:00"},
		{"America/New_York", "2024-03-10 03:00:00", "2024-03-10T03:00:00-04:00"},
		{"America/New_York", "2024-11-03 01:30:00", "2024-11-03T01:30:00-04:00"},
		{"Europe/Oslo", "2024-10-27 02:30:00", "2024-10-27T02:30:00+02:00"},
		{"Europe/Oslo", "2024-10-27 03:00:00", "2024-10-27T03:00:00+01:00"},
	} {
		zone, err := Parse(test.zone)
		require.NoError(t, err)
		wall, err := time.Parse(time.DateTime, test.wall)
		require.NoError(t, err)
		assert.Equal(t, test.want, At(wall, zone).Format(time.RFC3339))
	}
}
