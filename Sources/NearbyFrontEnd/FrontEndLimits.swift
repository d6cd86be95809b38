/// The bounds and default waits that the commands and a window share.
package enum FrontEndLimits {
  static let defaultListWait: Duration = .seconds(1)
  /// Covers a second multicast query and its answers, in case the first is lost.
  static let doctorWait: Duration = .milliseconds(1500)
  /// Over Bluetooth, hearing an advertisement and connecting each take up to 1.28 s, and more when one is missed.
  static let radioListWait: Duration = .seconds(6)
  /// How long a QR code for Quick Share waits for a phone.
  static let scanTime: Duration = .seconds(300)
  static let radioSearchTime: Duration = .seconds(20)
  static let defaultPings: Int = 4

  /// The longest that an offer waits for its number, which takes well under a millisecond on a sound disk.
  static let numberWait: Duration = .milliseconds(200)
  /// The numbers of transfers that could not be counted: beyond any count, and too many for two to meet.
  static let drawnNumbers: Range<Int> = 1_000_000_000..<10_000_000_000

  /// How long a receiver has to answer on its control socket. One that takes longer is most likely suspended.
  static let controlWait: Duration = .seconds(2)
  /// A control request holds at most a path, in hexadecimal or escaped.
  static let controlRequestBytes: Int = 32 << 10
  /// Clients of a control socket, each with a descriptor. Past it, the oldest is dropped.
  static let controlClients: Int = 64
  /// The changes within this time reach a watcher as one.
  static let watchPause: Duration = .milliseconds(100)
  /// How long a network has to get its router before it counts as one that has none.
  static let routerWait: Duration = .seconds(2)
  /// The pause before a router that has not answered is hailed again, and between two looks at the networks.
  static let hailPause: Duration = .seconds(5)
  static let networkPause: Duration = .milliseconds(50)
  /// A send that is over sooner makes no control socket.
  static let briefSend: Duration = .milliseconds(250)
  /// How long a watch may be behind before the desktop says so.
  static let behindTime: Duration = .seconds(3600)
  /// How long a new background watch has to show that it runs.
  static let unitStartWait: Duration = .seconds(20)
  /// While all is well, how seldom a background watch stores when its copy was last current.
  static let lastCurrentSeconds: Int64 = 600
  /// How many declined devices a receiver remembers for `nearpeer trust NAME`.
  static let declinedDevices: Int = 32

  /// How many names of an offer, and how many renames, are spelt out before the rest are counted.
  package static let namesShown: Int = 8
}
