/* Tasks in the order of their arrival. A zeroed queue is empty; its owner does the locking. */
#pragma once

#include <stddef.h>

/* Part of a larger struct, so that queueing allocates nothing. It is in one queue at a time. */
struct task {
    void (*run)(struct task *task);
    struct task *next;
};

struct queue {
    struct task *first;
    struct task *last;
    size_t length;
};

static inline void queue_push(struct queue *queue, struct task *task)
{
    task->next = NULL;
    if (queue->first)
        queue->last->next = task;
    else
        queue->first = task;
    queue->last = task;
    queue->length++;
}

/* NULL if it is empty. */
static inline struct task *queue_pop(struct queue *queue)
{
    struct task *task = queue->first;

    if (task) {
        queue->first = task->next;
        queue->length--;
    }
    return task;
}
