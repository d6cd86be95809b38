import Nearby
import NearbyService
package import NearbySystem

/// A program's control socket. Each client has a task of its own, and one request.
package struct ControlServer: Sendable {
  private let control: ProgramControl
  private let folder: ControlFolder
  private let socket: LocalSocket
  private let name: BytePath

  /// Makes the socket, at which clients wait until `serve` is called.
  package init(for control: ProgramControl, in settings: SettingsFolder) throws {
    self.control = control
    var problems: [String] = []
    for place in ControlFolder.places(in: settings) {
      do {
        let folder = try ControlFolder(making: place)
        (socket, name) = try folder.listen(as: control.reach == nil ? .sender : .receiver)
        self.folder = folder
        return
      } catch {
        problems.append("\(place): \(error)")
      }
    }
    throw NearbyError(
      .systemFailure, "cannot make a control socket in \(problems.joined(separator: "; nor in "))")
  }

  /// Answers clients until the task is cancelled, and then removes the socket.
  package func serve() async {
    defer { folder.remove(name) }
    await withDiscardingTaskGroup { group in
      // Each is kept when its client has gone, or is to go.
      var departures: [Promise<Void>] = []
      while !Task.isCancelled {
        guard let client = try? await socket.accept() else {
          try? await Task.sleep(for: FrontEndLimits.watchPause)
          continue
        }
        guard client.isPeerThisUser else { continue }
        let departure = Promise<Void>()
        departures = departures.filter { $0.result == nil } + [departure]
        if departures.count > FrontEndLimits.controlClients { departures[0].succeed(()) }
        group.addTask {
          try? await cancelling {
            try await attend(to: client)
          } when: {
            try await departure.value
          }
          departure.succeed(())
        }
      }
    }
  }

  private func attend(to client: LocalSocket) async throws {
    do {
      var lines = ControlLines(from: client, ofAtMost: FrontEndLimits.controlRequestBytes)
      guard let line = try await lines.next() else { return }
      let request = try ControlRequest(checking: line)
      try await control.perform(request)
      switch (request.request, control.reach?.receiver) {
      case (.pair, let receiver?): await receiver.expectingPairing { await stream(request, to: client) }
      case (.watch, _): await stream(request, to: client)
      default: try await client.send(ControlReply(control.status(for: request)).line)
      }
    } catch {
      let failure = NearbyError(reporting: error)
      try await client.send(
        ControlReply(error: .init(code: failure.code.rawValue, message: failure.message)).line)
    }
  }

  /// Sends the status at each change, until the client closes its end. A slow reader misses the steps between.
  private func stream(_ request: ControlRequest, to client: LocalSocket) async {
    try? await cancelling { [control] in
      while true {
        let revision = control.board.contents.revision
        try await client.send(ControlReply(control.status(for: request)).line)
        try await Task.sleep(for: FrontEndLimits.watchPause)
        try await control.board.contents { $0.revision != revision }
      }
    } when: {
      while try await !client.receive().isEmpty {}
    }
  }
}
