/* Ordinary code, for callgrind to count too: recursion, function pointers and the C library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noinline))

enum { COUNT = 3000 };

struct node {
    struct node *left, *right;
    char key[16];
};

static struct node nodes[COUNT];

static KEPT struct node *insert(struct node *tree, struct node *node)
{
    if (!tree)
        return node;
    if (strcmp(node->key, tree->key) < 0)
        tree->left = insert(tree->left, node);
    else
        tree->right = insert(tree->right, node);
    return tree;
}

static KEPT int height(const struct node *tree)
{
    int left = tree->left ? height(tree->left) : 0;
    int right = tree->right ? height(tree->right) : 0;

    return 1 + (left > right ? left : right);
}

static KEPT void name_node(struct node *node, unsigned number)
{
    snprintf(node->key, sizeof(node->key), "%x", number * 2654435761U);
}

static KEPT struct node *build_tree(void)
{
    struct node *tree = NULL;

    for (unsigned i = 0; i < COUNT; i++) {
        name_node(&nodes[i], i);
        tree = insert(tree, &nodes[i]);
    }
    return tree;
}

static KEPT int by_value(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static KEPT int median(void)
{
    _Alignas(4096) int values[200]; /* The work of memcpy depends on its alignment. */

    for (int i = 0; i < 200; i++)
        values[i] = i * 7919 % 1009;
    qsort(values, 200, sizeof(*values), by_value);
    return values[100];
}

int main(void)
{
    return height(build_tree()) + median() == 0;
}
