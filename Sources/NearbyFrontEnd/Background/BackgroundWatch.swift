import Nearby
import NearbyService
import NearbySystem

/// A watch that systemd keeps running. Its unit is all that is stored of it.
struct BackgroundWatch: Equatable, Sendable {
  private static let version: Int = 1
  private static let prefix: String = "nearby-watch-"
  private static let suffix: String = ".service"

  /// Tells a `nearsend` which background watch it is.
  static let variable: String = "NEARBY_JOB"

  let number: Int
  let peer: PeerStatus
  let names: [String]
  /// The folder at the receiver, and then the paths. A second watch of these for that peer replaces the first.
  let subject: [[UInt8]]

  var unitName: String { Self.unitName(of: number) }

  static func unitName(of number: Int) -> String { prefix + String(number) + suffix }

  static func number(ofUnit name: BytePath) -> Int? {
    let text = name.description
    guard text.hasPrefix(prefix), text.hasSuffix(suffix) else { return nil }
    return Int(text.dropFirst(prefix.count).dropLast(suffix.count))
  }

  /// The unit that runs `command`. It is ASCII, in which systemd finds no variable, specifier or line end.
  func unit(running command: [[UInt8]]) -> String {
    """
    # Made by 'nearsend --background'. To remove it: nearpeer cancel \(number)
    [Unit]
    Description=Keep a copy current on a nearby device
    Documentation=man:nearsend(1)

    [Service]
    ExecStart=:\(command.map(Self.quoted).joined(separator: " "))
    SyslogIdentifier=nearsend
    Restart=on-failure
    RestartSec=30
    # 143 is a clean stop. After a wrong option or the receiver's no, a restart would fail alike.
    SuccessExitStatus=143
    RestartPreventExitStatus=2 4

    [Install]
    WantedBy=default.target

    [X-Nearby]
    Version=\(Self.version)
    Peer=\(peer.id ?? "")
    PeerName=\(PercentCoding.encode(peer.name.utf8))
    Names=\(names.map { PercentCoding.encode($0.utf8) }.joined(separator: ","))
    Subject=\(subject.map { PercentCoding.encode($0) }.joined(separator: ","))

    """
  }

  private static func quoted(_ word: [UInt8]) -> String {
    let parts = word.map { byte in
      if byte == UInt8(ascii: "%") { return "%%" }
      let isPlain = (0x20..<0x7F).contains(byte) && !"\"'\\".utf8.contains(byte)
      return isPlain ? String(Unicode.Scalar(byte)) : "\\x" + [byte].hex
    }
    return "\"\(parts.joined())\""
  }
}

extension BackgroundWatch {
  /// Nil for a unit that is damaged, or of a later version.
  init?(number: Int, unit contents: [UInt8]) {
    var fields: [String: [[UInt8]]] = [:]
    let lines = TextFile(decoding: contents).lines.map(\.bytes)
    for line in lines.drop(while: { !$0.starts(with: "[X-Nearby]".utf8) }) {
      guard let sign = line.firstIndex(of: UInt8(ascii: "=")) else { continue }
      fields[String(decoding: line[..<sign], as: UTF8.self)] =
        line[(sign + 1)...].split(separator: UInt8(ascii: ","), omittingEmptySubsequences: false)
        .map { PercentCoding.decode($0) }
    }
    func texts(_ key: String) -> [String] { (fields[key] ?? []).map { String(decoding: $0, as: UTF8.self) } }
    guard texts("Version") == [String(Self.version)], let id = DeviceID(texts("Peer").joined()),
      let subject = fields["Subject"]
    else { return nil }
    self.init(
      number: number, peer: PeerStatus(RemoteDevice(name: texts("PeerName").joined(), id: id)),
      names: texts("Names"), subject: subject)
  }
}
