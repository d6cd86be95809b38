import CLinux
import CNetlink
import Glibc

/// A netlink socket on which the kernel describes interfaces and addresses.
struct RoutingSocket: Sendable {
  /// A fixed header and the attributes that follow it, by type.
  struct NetlinkMessage<Header: BitwiseCopyable> {
    let header: Header
    let attributes: [Int: [UInt8]]

    func number(_ attribute: Int) -> UInt32? {
      attributes[attribute]?.withUnsafeBytes { $0.count == 4 ? $0.loadUnaligned(as: UInt32.self) : nil }
    }
  }

  /// The most that the kernel puts in one datagram.
  private static let bufferSize: Int = 32 << 10

  let descriptor: Descriptor

  init(protocol family: Int32 = NETLINK_ROUTE) throws(SystemError) {
    let type = Int32(SOCK_RAW.rawValue | SOCK_CLOEXEC.rawValue)
    descriptor = Descriptor(owning: try checked("socket") { socket(AF_NETLINK, type, family) })
  }

  func subscribe(to groups: Int32) throws(SystemError) {
    var address = sockaddr_nl()
    (address.nl_family, address.nl_groups) = (sa_family_t(AF_NETLINK), UInt32(groups))
    try checked("bind") {
      withUnsafeBytes(of: address) {
        bind(descriptor.raw, $0.baseAddress?.assumingMemoryBound(to: sockaddr.self), socklen_t($0.count))
      }
    }
  }

  /// Drops the queued notifications, and returns whether there were any.
  func discardNotifications() -> Bool {
    var hadAny = false
    // ENOBUFS stands for notifications that were lost.
    while recv(descriptor.raw, nil, 0, Int32(MSG_DONTWAIT)) >= 0 || errno == ENOBUFS { hadAny = true }
    return hadAny
  }

  /// Lists one of the kernel's tables. The kernel answers at once, so this does not block.
  ///
  /// - Parameter flag: The type of an empty attribute to add to the request.
  func list<Header>(_ request: Int, matching filter: Header, flag: UInt16? = nil) throws(SystemError)
    -> [NetlinkMessage<Header>]
  {
    let flagBytes = flag.map { withUnsafeBytes(of: rtattr(rta_len: 4, rta_type: $0), Array.init) } ?? []
    var envelope = nlmsghdr()
    envelope.nlmsg_len = UInt32(MemoryLayout<nlmsghdr>.size + MemoryLayout<Header>.size + flagBytes.count)
    (envelope.nlmsg_type, envelope.nlmsg_flags) = (UInt16(request), UInt16(NLM_F_REQUEST | NLM_F_DUMP))
    let bytes =
      withUnsafeBytes(of: envelope, Array.init) + withUnsafeBytes(of: filter, Array.init) + flagBytes
    try checked("send") { send(descriptor.raw, bytes, bytes.count, 0) }

    let buffer = UnsafeMutableRawBufferPointer.allocate(byteCount: Self.bufferSize, alignment: 4)
    defer { buffer.deallocate() }
    var messages: [NetlinkMessage<Header>] = []
    while true {
      let datagram = UnsafeRawBufferPointer(rebasing: buffer[..<(try descriptor.read(into: buffer))])
      for (envelope, body) in Self.split(datagram, length: { (each: nlmsghdr) in Int(each.nlmsg_len) }) {
        if envelope.nlmsg_type == NLMSG_DONE { return messages }
        if envelope.nlmsg_type == NLMSG_ERROR {
          throw SystemError("netlink", SystemError.Code(rawValue: -body.loadUnaligned(as: Int32.self)))
        }
        let rest = UnsafeRawBufferPointer(rebasing: body[MemoryLayout<Header>.size...])
        messages.append(
          NetlinkMessage(header: body.loadUnaligned(as: Header.self), attributes: Self.attributes(in: rest)))
      }
    }
  }

  /// Attributes by type, also those nested in another's value.
  static func attributes(in bytes: UnsafeRawBufferPointer) -> [Int: [UInt8]] {
    // The top two bits of a type are flags.
    let all = split(bytes) { (each: rtattr) in Int(each.rta_len) }
      .map { (Int($0.header.rta_type & 0x3FFF), Array($0.body)) }
    return Dictionary(all) { first, _ in first }
  }

  /// Messages and attributes alike are a header with a length, a body, and padding to four bytes.
  private static func split<Header: BitwiseCopyable>(
    _ bytes: UnsafeRawBufferPointer, length: (Header) -> Int
  ) -> [(header: Header, body: UnsafeRawBufferPointer)] {
    var parts: [(header: Header, body: UnsafeRawBufferPointer)] = []
    var start = 0
    while start + MemoryLayout<Header>.size <= bytes.count {
      let header = bytes.loadUnaligned(fromByteOffset: start, as: Header.self)
      let (bodyStart, end) = (start + MemoryLayout<Header>.size, start + length(header))
      guard bodyStart <= end, end <= bytes.count else { break }
      parts.append((header, UnsafeRawBufferPointer(rebasing: bytes[bodyStart..<end])))
      start = (end + 3) & ~3
    }
    return parts
  }
}
