/// Every bound of Bluetooth, with its reason.
enum BluetoothLimits {
  // MARK: Channels

  /// The kernel lets a peer send this much ahead. Its default of 672 would keep the radio waiting.
  static let receiveMTU: UInt16 = 16 << 10
  /// One write: five full radio packets. The kernel takes a write whole or not at all, and even cut into the
  /// smallest packets this fits half of its queue.
  static let writeSize: Int = 1200
  /// What the kernel may queue, which comes to about 24 kB of data: under 3 s at 10 kB/s.
  static let queueSize: Int = 48 << 10

  // MARK: Advertising

  /// How long bluetoothd has to answer a call.
  static let daemonPatience: Duration = .seconds(10)
  /// An advertisement's token is replaced this often, as the Bluetooth standard advises for addresses.
  static let tokenLifetime: Duration = .seconds(15 * 60)
  /// A connection without channels is kept this long, for the dial that follows a probe.
  static let idleConnection: Duration = .seconds(5)

  // MARK: Browsing

  /// A controller reports a device once in a scan, and a dial waits for such a report. So scans are short, but
  /// cover three advertisements at bluetoothd's 1.28 s.
  static let scan: Duration = .seconds(4)
  /// How long scanning pauses for probes to connect.
  static let scanPause: Duration = .seconds(2)
  /// The pause before Bluetooth is tried again, while it does not work.
  static let retry: Duration = .seconds(2)
  /// Nothing announces a departure, so a peer that is not heard for this long is dropped. While another program
  /// scans too, it is reported only every 10 s.
  static let presence: Duration = .seconds(25)
  /// Advertisements that a browser follows. More are ignored until some have gone.
  static let sightings: Int = 64
  /// Probes at once, since a controller holds few connections. The others wait.
  static let probes: Int = 4
  /// The first and the longest pause before an advertiser that did not answer is probed again. It doubles.
  static let probeRetry: ClosedRange<Duration> = .milliseconds(500)...(.seconds(120))
}
