import Nearby
import NearbySystem

/// Makes a receiver appear in the apps: announces it on each new link, and answers those who look around.
///
/// Between such events it sends nothing, as the apps do.
struct Responder: Sendable {
  private enum Errand: Hashable {
    case answer(ip: [UInt8], port: UInt16)
    case correction
  }

  private let station: Station
  private let beacon: Beacon
  private let errands: Locked<Set<Errand>> = Locked([])

  init(for station: Station, options: DiscoveryOptions) {
    self.station = station
    beacon = Beacon(options: options)
  }

  /// Runs until the task is cancelled.
  func run() async {
    await withDiscardingTaskGroup { group in
      func start(_ errand: Errand, _ work: @escaping @Sendable () async -> Void) {
        let isNew = errands.withLock {
          $0.count < LocalSendLimits.answersAtOnce && $0.insert(errand).inserted
        }
        guard isNew else { return }
        group.addTask {
          await work()
          errands.withLock { _ = $0.remove(errand) }
        }
      }
      await beacon.listen { event in
        switch event {
        case .joined:
          group.addTask { await announce(after: [.zero] + LocalSendLimits.burstPauses) }
        case .heard(let info, let source):
          guard info.wantsAnswer, !station.isOwn(info), let device = LocalSendDevice(info, from: source)
          else { return }
          start(.answer(ip: source.ip, port: info.port ?? 0)) { await answer(device) }
          // The apps keep one port for a device, and have just taken that of a sender which will soon be gone.
          if info.onlySends, info.fingerprint == station.info.fingerprint {
            start(.correction) { await announce(after: [LocalSendLimits.correctionPause]) }
          }
        }
      }
    }
  }

  private func announce(after pauses: [Duration]) async {
    for pause in pauses {
      guard (try? await Task.sleep(for: pause)) != nil else { return }
      beacon.send(station.info.announcing(wantsAnswer: true))
    }
  }

  private func answer(_ device: LocalSendDevice) async {
    let caller = try? station.caller(to: device, at: device.addresses[0])
    let reply = try? await caller?.call(.register, body: station.info.json, within: LocalSendLimits.callTime)
    if reply?.status != 200, !Task.isCancelled { beacon.send(station.info.announcing(wantsAnswer: false)) }
  }
}
