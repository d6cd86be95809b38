import FoundationEssentials
import Nearby
import NearbySystem

/// Lets the system tests use the discovery API on a host of the lab.
///
///     discovery-probe TYPE NAME [INTERFACE]...
///     discovery-probe --foreign TYPE NAME TXT...
///
/// It prints its browser's events as JSON. It starts hidden and obeys the lines `show`, `hide` and
/// `info KEY=VALUE...`, printing `done` once each has taken effect. It leaves at the end of its input.
/// A foreign service is announced from the start, and each list of its type is printed.
@main
struct DiscoveryProbe {
  struct Event: Encodable {
    let event: String
    var name: String?
    var info: [String: String]?
    var hosts: [String]?
    var problem: String?
  }

  static func main() async {
    do {
      try await run(Array(CommandLine.arguments.dropFirst()))
    } catch {
      emit(Event(event: "error", problem: "\(error)"))
    }
  }

  static func run(_ arguments: [String]) async throws {
    if arguments[0] == "--foreign" { return try await runForeign(Array(arguments.dropFirst())) }
    let type = try ServiceType(arguments[0])
    let peer = Peer(id: DeviceID(bytes: .random(count: 32))!, instance: 1, name: arguments[1])
    let options = DiscoveryOptions(interfaces: Array(arguments.dropFirst(2)))
    try await withBrowser(for: type, excluding: peer, options: options) { browser in
      async let _ = report(browser.events)
      try await withAnnouncements(of: peer, serviceType: type, ports: [9], options: options, isVisible: false)
      {
        try await obeyInput($0[0])
      }
    }
  }

  static func runForeign(_ arguments: [String]) async throws {
    let service = try ForeignService(
      ServiceType(spelt: arguments[0]), name: arguments[1], txt: arguments.dropFirst(2).map { Array($0.utf8) }
    )
    async let _ = service.announce(at: 9, options: DiscoveryOptions())
    try await ForeignService.browse(for: service.type, options: DiscoveryOptions()) { sightings in
      for found in sightings {
        let info = found.service["n"].map { ["n": String(decoding: $0, as: UTF8.self)] }
        emit(Event(event: "found", name: found.service.name, info: info, hosts: found.addresses.map(\.host)))
      }
    }
  }

  static func obeyInput(_ announcement: Announcement) async throws {
    try await withOwnThread(named: "input") {
      while let words = readLine()?.split(separator: " ") {
        if words.first == "info" {
          let pairs = words.dropFirst().map { $0.split(separator: "=") }.map {
            (String($0[0]), String($0[1]))
          }
          try announcement.update(info: Dictionary(uniqueKeysWithValues: pairs))
        } else {
          announcement.setVisible(words.first == "show")
        }
        emit(Event(event: "done", problem: await announcement.established()?.message))
      }
    }
  }

  static func report(_ events: Browser.Events) async {
    for await event in events {
      let (kind, found) =
        switch event {
        case .found(let found): ("found", found)
        case .changed(let found): ("changed", found)
        case .lost(let found): ("lost", found)
        }
      emit(Event(event: kind, name: found.peer.name, info: found.info, hosts: found.addresses.map(\.host)))
    }
  }

  static func emit(_ event: Event) {
    try? Descriptor.standardOutput.write(Array(JSONEncoder().encode(event)) + [UInt8(ascii: "\n")])
  }
}
