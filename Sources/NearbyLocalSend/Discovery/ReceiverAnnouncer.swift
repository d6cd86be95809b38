import Nearby
import NearbySystem

/// Makes a receiver appear in the apps: announces it on each new link, and answers those who look around.
///
/// Between such events it sends nothing, as the apps do.
struct ReceiverAnnouncer: Sendable {
  private enum Reaction: Hashable {
    case answer(ip: [UInt8], port: UInt16)
    case correction
  }

  private let endpoint: LocalSendEndpoint
  private let channel: AnnouncementChannel
  private let reactions: Locked<Set<Reaction>> = Locked([])

  init(for endpoint: LocalSendEndpoint, options: DiscoveryOptions) {
    self.endpoint = endpoint
    channel = AnnouncementChannel(options: options)
  }

  /// Runs until the task is cancelled.
  func run() async {
    await withDiscardingTaskGroup { group in
      func start(_ reaction: Reaction, _ work: @escaping @Sendable () async -> Void) {
        let isNew = reactions.withLock {
          $0.count < LocalSendLimits.answersAtOnce && $0.insert(reaction).inserted
        }
        guard isNew else { return }
        group.addTask {
          await work()
          reactions.withLock { _ = $0.remove(reaction) }
        }
      }
      await channel.listen { event in
        switch event {
        case .joined:
          group.addTask { await announce(after: [.zero] + LocalSendLimits.burstPauses) }
        case .heard(let info, let source):
          guard info.wantsAnswer, !endpoint.isOwn(info), let device = LocalSendDevice(info, from: source)
          else { return }
          start(.answer(ip: source.ip, port: info.port ?? 0)) { await answer(device) }
          // The apps keep one port for a device, and have just taken that of a sender which will soon be gone.
          if info.onlySends, info.fingerprint == endpoint.info.fingerprint {
            start(.correction) { await announce(after: [LocalSendLimits.correctionPause]) }
          }
        }
      }
    }
  }

  private func announce(after pauses: [Duration]) async {
    for pause in pauses {
      guard (try? await Task.sleep(for: pause)) != nil else { return }
      channel.send(endpoint.info.announcing(wantsAnswer: true))
    }
  }

  private func answer(_ device: LocalSendDevice) async {
    let client = try? endpoint.client(to: device, at: device.addresses[0])
    let reply = try? await client?.call(.register, body: endpoint.info.json, within: LocalSendLimits.callTime)
    if reply?.status != 200, !Task.isCancelled { channel.send(endpoint.info.announcing(wantsAnswer: false)) }
  }
}
