/* Barriers are global, since that is what hardware does, so one of them settles every access before
 * it and the list starts again. A list that overflows costs a barrier, never a missed hazard. */
#include "runtime/hazards.h"

#include "runtime/device.h"

#include <string.h>

static void forget_earlier(tuff_hazards *hazards)
{
    hazards->count -= hazards->earlier;
    memmove(hazards->accesses, hazards->accesses + hazards->earlier,
            hazards->count * sizeof(tuff_resource_access));
    hazards->earlier = 0;
}

void tuff_hazards_note(tuff_hazards *hazards, tuff_resource_access access)
{
    for (uint32_t i = 0; i < hazards->earlier && !hazards->has_conflict; i++) {
        const tuff_resource_access *earlier = &hazards->accesses[i];
        hazards->has_conflict = earlier->resource == access.resource &&
                                (earlier->writes || access.writes) && earlier->begin < access.end &&
                                access.begin < earlier->end;
    }
    if (hazards->count == TUFF_TRACKED_ACCESSES && hazards->earlier > 0) {
        hazards->has_conflict = true;
        forget_earlier(hazards);
    }
    if (hazards->count < TUFF_TRACKED_ACCESSES)
        hazards->accesses[hazards->count++] = access;
    else
        hazards->current_overflowed = true;
}

void tuff_hazards_note_all(tuff_hazards *hazards)
{
    hazards->has_conflict |= hazards->earlier > 0;
    hazards->current_overflowed = true;
}

tuff_pipeline_barrier tuff_hazards_resolve(tuff_hazards *hazards, bool is_plain_launch)
{
    tuff_pipeline_barrier barrier = TUFF_BARRIER_NONE;
    if (hazards->has_conflict || hazards->earlier_overflowed ||
        (!is_plain_launch && hazards->has_hidden_launches)) {
        barrier =
            is_plain_launch && !hazards->has_other_work ? TUFF_BARRIER_LAUNCHES : TUFF_BARRIER_FULL;
        hazards->has_hidden_launches = barrier == TUFF_BARRIER_LAUNCHES;
        hazards->has_other_work = false;
        forget_earlier(hazards);
    }
    hazards->earlier = hazards->count;
    hazards->earlier_overflowed = hazards->current_overflowed;
    hazards->has_conflict = hazards->current_overflowed = false;
    hazards->has_other_work |= !is_plain_launch;
    return barrier;
}

void tuff_barrier_record(const tuff_device *device, VkCommandBuffer commands,
                         tuff_pipeline_barrier barrier)
{
    enum {
        COMPUTE = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
        BOTH = COMPUTE | VK_PIPELINE_STAGE_TRANSFER_BIT,
        ALL = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
        SHADER = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT,
        TRANSFER = VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
        ANY = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT
    };
    static const struct {
        VkPipelineStageFlags before, after;
        VkAccessFlags written, accessed;
    } scopes[] = {
        [TUFF_BARRIER_LAUNCHES] = {COMPUTE, COMPUTE, VK_ACCESS_SHADER_WRITE_BIT, SHADER},
        [TUFF_BARRIER_FULL] = {BOTH, BOTH,
                               VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                               SHADER | TRANSFER | VK_ACCESS_UNIFORM_READ_BIT},
        [TUFF_BARRIER_OUTSIDE] = {ALL, ALL | VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
                                  ANY},
    };
    if (barrier == TUFF_BARRIER_NONE)
        return;
    const VkMemoryBarrier memory = {TUFF_VK(MEMORY_BARRIER),
                                    .srcAccessMask = scopes[barrier].written,
                                    .dstAccessMask = scopes[barrier].accessed};
    device->vk.CmdPipelineBarrier(commands, scopes[barrier].before, scopes[barrier].after, 0, 1,
                                  &memory, 0, NULL, 0, NULL);
}
