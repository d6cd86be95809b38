import CLinux
import Glibc

/// The address of a Bluetooth LE adapter.
package struct BluetoothAddress: Hashable, Sendable, CustomStringConvertible {
  package static let any: BluetoothAddress = BluetoothAddress(number: 0, isRandom: false)

  /// Its 48 bits.
  package let number: UInt64
  /// Random addresses and those that a maker assigned are separate spaces.
  package let isRandom: Bool

  package init(number: UInt64, isRandom: Bool) {
    self.number = number
    self.isRandom = isRandom
  }

  /// Reads `00:1A:7D:DA:71:13`.
  package init?(_ text: String, isRandom: Bool) {
    guard let bytes = [UInt8](hex: text.filter { $0 != ":" }), bytes.count == 6 else { return nil }
    self.init(number: bytes.reduce(0) { $0 << 8 | UInt64($1) }, isRandom: isRandom)
  }

  package var description: String {
    withUnsafeBytes(of: number.bigEndian) { $0.suffix(6).map { [$0].hex.uppercased() } }.joined(
      separator: ":")
  }
}

/// A non-blocking, close-on-exec L2CAP channel over Bluetooth LE, or a listener for such channels.
package struct BluetoothSocket: Sendable {
  /// From the kernel's `bluetooth.h`, which libc does not ship.
  private enum Kernel {
    static let l2cap: Int32 = 0
    static let optionLevel: Int32 = 274
    static let sendMTU: Int32 = 12
    static let receiveMTU: Int32 = 13
  }

  package let descriptor: Descriptor

  private init(_ descriptor: Descriptor) { self.descriptor = descriptor }

  /// It is a stream, since a packet socket reports its end ahead of data that is still unread.
  private init(at adapter: BluetoothAddress, receiveMTU: UInt16) throws(SystemError) {
    let type = Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
    descriptor = Descriptor(owning: try checked("socket") { socket(AF_BLUETOOTH, type, Kernel.l2cap) })
    var own = ChannelAddress(adapter, psm: 0)
    try own.pass(to: "bind") { bind(descriptor.raw, $0, $1.pointee) }
    try descriptor.setOption(Kernel.optionLevel, Kernel.receiveMTU, to: receiveMTU)
  }

  /// Listens on every adapter, present or to come, under a free PSM.
  package static func listening(receiveMTU: UInt16) throws(SystemError) -> (BluetoothSocket, psm: UInt16) {
    let socket = try BluetoothSocket(at: .any, receiveMTU: receiveMTU)
    var own = ChannelAddress(.any, psm: 0)
    try checked("listen") { listen(socket.descriptor.raw, SOMAXCONN) }
    try own.pass(to: "getsockname") { getsockname(socket.descriptor.raw, $0, $1) }
    return (socket, UInt16(littleEndian: own.psm))
  }

  /// Starts a connection. A failure may instead come from `receive`, and for an absent device only after 40 s.
  package static func connecting(
    to device: BluetoothAddress, psm: UInt16, from adapter: BluetoothAddress, receiveMTU: UInt16
  ) throws -> BluetoothSocket {
    let socket = try BluetoothSocket(at: adapter, receiveMTU: receiveMTU)
    var remote = ChannelAddress(device, psm: psm)
    _ = try ignoring(.inProgress) {
      try remote.pass(to: "connect") { connect(socket.descriptor.raw, $0, $1.pointee) }
    }
    return socket
  }

  /// The next waiting channel, or nil when there is none.
  package func accept() throws -> (socket: BluetoothSocket, device: BluetoothAddress)? {
    var remote = ChannelAddress(.any, psm: 0)
    let number = try ignoring(.wouldBlock) {
      try remote.pass(to: "accept") { clinux_accept(descriptor.raw, $0, $1) }
    }
    return number.map { (BluetoothSocket(Descriptor(owning: $0)), remote.device) }
  }

  /// The most that one `send` may be given. Nil unless the channel is connected.
  package var sendMTU: Int? {
    descriptor.option(Kernel.optionLevel, Kernel.sendMTU, as: UInt16.self).map(Int.init)
  }

  /// Takes no more while packets that cost the kernel twice `size` wait.
  package func limitQueue(to size: Int) throws(SystemError) {
    try descriptor.setOption(SOL_SOCKET, SO_SNDBUF, to: Int32(size))
  }

  /// No fewer than the bytes that wait in the kernel, which only tells the memory that it has left for them.
  package var queuedCountBound: Int {
    let memory = descriptor.option(SOL_SOCKET, SO_SNDBUF, as: Int32.self) ?? 0
    // A packet costs at least twice its bytes.
    return max(0, Int(memory - clinux_unacknowledged_count(descriptor.raw))) / 2
  }
}

/// `struct sockaddr_l2`, whose numbers are little-endian.
private struct ChannelAddress: BitwiseCopyable {
  private static let publicKind: UInt8 = 1
  private static let randomKind: UInt8 = 2

  let family: sa_family_t = sa_family_t(AF_BLUETOOTH)
  var psm: UInt16
  var low: UInt32
  var high: UInt16
  let channel: UInt16 = 0
  var kind: UInt8
  let padding: UInt8 = 0

  init(_ device: BluetoothAddress, psm: UInt16) {
    self.psm = psm.littleEndian
    low = UInt32(truncatingIfNeeded: device.number).littleEndian
    high = UInt16(truncatingIfNeeded: device.number >> 32).littleEndian
    kind = device.isRandom ? Self.randomKind : Self.publicKind
  }

  var device: BluetoothAddress {
    BluetoothAddress(
      number: UInt64(UInt16(littleEndian: high)) << 32 | UInt64(UInt32(littleEndian: low)),
      isRandom: kind == Self.randomKind)
  }

  /// Makes a call that reads the address or fills it in.
  @discardableResult
  mutating func pass(
    to call: String, _ body: (UnsafeMutablePointer<sockaddr>?, UnsafeMutablePointer<socklen_t>) -> Int32
  ) throws(SystemError) -> Int32 {
    var size = socklen_t(MemoryLayout<Self>.size)
    return try checked(call) {
      withUnsafeMutableBytes(of: &self) {
        body($0.baseAddress?.assumingMemoryBound(to: sockaddr.self), &size)
      }
    }
  }
}
