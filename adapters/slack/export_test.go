package slack

import "time"

const CallTimeout = callTimeout

func (p *Platform) SetPingTimeout(timeout time.Duration) { p.pingTimeout = timeout }
